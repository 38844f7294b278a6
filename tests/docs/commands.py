"""Runs the commands that pages show: commands.py SAMPLE PAGE...

A page is Markdown, or else plain text such as --help's examples. `vgt` and `valgrind` come from
PATH. The reader's own programs, files and names are replaced by the program SAMPLE, the library
SAMPLE.so, a trace of the program and names from it; all else runs as it stands. A synopsis, such as
`vgt top --metric=METRIC`, cannot run, so its options are looked up in --help. Prints each fault,
then how many commands there were.
"""
import functools
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

START = re.compile(r"(?<![\w./`-])(vgt (?=[a-zA-Z-])|valgrind (?=(-\S+ )*--tool=vgtimeline))")
FENCED = re.compile(r"^ *```.*?^ *```", re.M | re.S)
PLACEHOLDER = re.compile(r"(^|[=,\[])[A-Z]+($|[=,.%\]])|^\[|^\.\.\.$")
# What the sample has, for each option or part of a limit that takes a name from the program.
NAMES = {"function": "work", "within": "work", "in": "work", "until": "work", "region": "request",
         "object": "table", "file": "sample.c", "library": "libc", "source-map": "/old=."}
RULES = '<rules><rule function="work" deny="locks"/><limit metric="allocs" max="0"/></rules>'
CANNOT_JUDGE = 2


def code_lines(page):
    text = page.read_text()
    if page.suffix != ".md":
        return text.splitlines()
    blocks = "\n".join(FENCED.findall(text)).replace("\\\n", " ")
    spans = re.findall(r"`([^`]+)`", FENCED.sub("", text))
    return blocks.splitlines() + [span.replace("\n", " ") for span in spans]


def simple_command(text):
    """The words up to the first pipe, redirection or comment."""
    lexer = shlex.shlex(re.sub(r" \d>", " >", text), posix=True, punctuation_chars=True)
    lexer.whitespace_split = True
    words = []
    for word in lexer:
        if not word.strip(lexer.punctuation_chars):
            break
        if word != "$@":
            words.append(word)
    return words


def commands_in(page):
    for line in code_lines(page):
        for match in START.finditer(line):
            yield simple_command(line[match.start():])


def run(words, folder=None):
    return subprocess.run(words, cwd=folder, stdin=subprocess.DEVNULL, capture_output=True,
                          text=True, errors="replace", check=False)


@functools.cache
def options_of(*command):
    """Maps each option in a command's help to whether it takes a value."""
    rows = re.findall(r"^ +(?:(-\w),? )?(--[\w-]+)(=?)", run([*command, "--help"]).stdout, re.M)
    return {name: bool(equals) for *names, equals in rows for name in names if name}


class Command:
    def __init__(self, words):
        self.head, rest = words[:2], words[2:]
        self.options, self.files, self.has_program = [], [], False
        self.known = options_of("valgrind", "--tool=vgtimeline")
        if words[0] == "vgt":
            self.known = {**self.known, **options_of(*self.head), "--help": False}
        while rest and not self.has_program:
            word = rest.pop(0)
            if word == "--" or (words[0] == "valgrind" and word[0] not in "-["):
                self.has_program = True
            elif not word.startswith("-"):
                self.files.append(word)
            elif self.known.get(word) and rest and not rest[0].startswith("-"):
                self.options += [word, rest.pop(0)]
            else:
                self.options.append(word)
        self.is_synopsis = (any(map(PLACEHOLDER.search, self.head + self.files + self.options))
                            or any(self.known.get(word) for word in self.options[-1:]))

    def unknown_options(self):
        names = [word.split("=")[0] for word in self.options if word.startswith("-")]
        return [name for name in names if name not in self.known]


class Stage:
    """Runs commands, each in a new folder with the files that it names."""

    def __init__(self, sample, folder):
        self.sample, self.folder = sample, folder
        self.trace, self.library = folder / "sample.vgt", folder / "library.xml"
        for words in (["record", "-o", self.trace, "--data=yes", "--branch-sim=yes",
                       "--wall-time=yes", "--", sample],
                      ["signatures", f"{sample}.so", f"--save={self.library}"]):
            subprocess.run(["vgt", *words], capture_output=True, check=True)

    def stand_in(self, name):
        """What a file that a page names is, judging by its name."""
        if name.endswith("/"):
            return "suite"
        if re.search(r"\.so\b", name):
            return f"{self.sample}.so"
        return self.sample if re.fullmatch(r"\./[^.]*", name) else "sample.vgt"

    def adapt(self, option):
        name = option.partition("=")[0]
        if name == "--rules":
            return "--rules=rules.xml"
        if name == "--signatures":
            return f"--signatures={self.library}"
        if not option.startswith("-") and "." in option:
            return "output" + Path(option).suffix
        return re.sub(rf"(^--|,)({'|'.join(NAMES)})=[^,]*",
                      lambda match: f"{match[1]}{match[2]}={NAMES[match[2]]}", option)

    @functools.cache
    def fault_in_running(self, *words):
        folder = Path(tempfile.mkdtemp(dir=self.folder))
        (folder / "suite").mkdir()
        (folder / "rules.xml").write_text(RULES)
        for place in (folder, folder / "suite"):
            shutil.copy(self.trace, place)
        result = run(words, folder)
        # 1 is a verdict, but from the recorder it is a refusal, since the sample exits with 0.
        records = words[0] == "valgrind" or words[1] == "record"
        if result.returncode in range(1 if records else CANNOT_JUDGE):
            return None
        return f"status {result.returncode}: {result.stderr.strip()}"

    def fault(self, command):
        if not PLACEHOLDER.search(command.head[1]):
            fault = self.fault_in_running(*command.head, "--help")
            if fault:
                return fault
        if command.is_synopsis or not (command.files or command.has_program or command.options):
            unknown = [] if PLACEHOLDER.search(command.head[1]) else command.unknown_options()
            return f"--help does not list {', '.join(unknown)}" if unknown else None
        words = [*command.head, *map(self.adapt, command.options)]
        if command.has_program:
            return self.fault_in_running(*words, "--", self.sample)
        if command.files:
            return self.fault_in_running(*words, *map(self.stand_in, command.files))
        # Prose leaves out what a command works on.
        subjects = (["sample.vgt"], ["sample.vgt"] * 2, ["--", self.sample])
        if all(self.fault_in_running(*words, *subject) for subject in subjects):
            return self.fault_in_running(*words, *subjects[0])
        return None


def main(sample, *pages):
    count = faults = 0
    with tempfile.TemporaryDirectory() as folder:
        stage = Stage(sample, Path(folder))
        for page in pages:
            for words in commands_in(Path(page)):
                count += 1
                fault = stage.fault(Command(words))
                if fault:
                    faults += 1
                    print(f"{page}: {shlex.join(words)}\n    {fault}")
    print(count, "commands")
    return faults > 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
