"""Checks that Markdown pages link to files and headings that exist: links.py PAGE...

Prints each broken link, then how many links there were.
"""
import re
import sys
from pathlib import Path

from commands import FENCED


def prose(page):
    return FENCED.sub("", page.read_text())


def anchors(page):
    """As GitHub makes them from headings."""
    headings = re.findall(r"^#+ (.*)", prose(page), re.M)
    return [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


def resolves(page, link):
    path, _, anchor = link.partition("#")
    target = page.parent / path if path else page
    return target.exists() and (not anchor or anchor in anchors(target))


def main(*pages):
    links = [(page, link) for page in map(Path, pages)
             for link in re.findall(r"\]\(([^):\s]+)\)", prose(page))]
    broken = [(page, link) for page, link in links if not resolves(page, link)]
    for page, link in broken:
        print(f"{page}: {link} leads nowhere")
    print(len(links), "links")
    return bool(broken)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
