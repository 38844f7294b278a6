# Turns the output of `vgt --help` or `vgt COMMAND --help` into a manual page, so that the two
# cannot disagree. Variables: `name` (vgt or vgt-COMMAND), `summary`, `version` and `docdir`.

function roff(text) {
    gsub(/\\/, "\\e", text)
    gsub(/-/, "\\-", text)
    gsub(/'/, "\\(aq", text)
    while (sub(/`/, "\\fB", text))
        sub(/`/, "\\fP", text)
    return "\\&" text
}

function section(title) {
    if (current == "SYNOPSIS" || current == "EXAMPLES")
        print ".fi"
    print ".SH " title
    if (title == "SYNOPSIS" || title == "EXAMPLES")
        print ".nf"
    current = title
}

BEGIN {
    printf ".TH %s 1 \"\" \"vgtimeline %s\" \"User Commands\"\n", toupper(name), version
    section("NAME")
    print name " \\- " substr(roff(summary), 3)
    section("SYNOPSIS")
}

/^(Options|Commands|Examples):$/ { section(toupper(substr($0, 1, length($0) - 1))); next }
/^$/ && current == "SYNOPSIS" { section("DESCRIPTION"); next }
/^$/ && current == "EXAMPLES" { section("NOTES"); next }
/^$/ { next }

{ sub(/^(Usage:)? */, "") }

current == "COMMANDS" { printf ".TP\n.BR vgt\\-%s (1)\n", $1; sub(/^[a-z]+ +/, "") }

current == "OPTIONS" && match($0, /^(-[a-zA-Z], )?--[^ ]+/) {
    print ".TP\n\\fB" roff(substr($0, 1, RLENGTH)) "\\fP"
    sub(/^(-[a-zA-Z], )?--[^ ]+ */, "")
}

{ print roff($0) }

END {
    section("EXIT STATUS")
    if (name == "vgt-record")
        print "That of the program."
    else
        print "0 if all is well; 1 if a limit or rule is broken, or runs differ; 2 if vgt cannot judge."
    section("SEE ALSO")
    if (name != "vgt")
        print ".BR vgt (1),"
    print ".BR vgtimeline (1),"
    print "and the manual in\n.IR " docdir " ."
}
