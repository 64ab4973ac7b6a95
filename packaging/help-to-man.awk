# Turns the text of --help into a man page. It takes name, summary, related and version.

function plain(text) {
    gsub(/\\/, "\\e", text)
    gsub(/-/, "\\-", text)
    while (sub(/`/, "\\fB", text) && sub(/`/, "\\fR", text)) {}
    return "\\&" text
}

# Starts a block of the given kind, unless the present one is of it.
function begin(kind, request) {
    if (block == kind)
        return
    if (block == "usage")
        print ".fi\n.SH DESCRIPTION"
    else if (block == "example")
        print ".fi"
    if (request && !(block == "usage" && request == ".PP"))
        print request
    block = kind
}

BEGIN {
    printf ".TH %s 1 \"\" \"%s\"\n.nh\n.ad l\n", toupper(name), version
    printf ".SH NAME\n%s \\- %s\n.SH SYNOPSIS\n.nf\n", name, summary
    block = "usage"
}

block == "usage" && sub(/^(Usage: |       )/, "") { print plain($0); next }
/^$/ { if (block != "usage") begin("gap"); next }

# An option or a command, and after two spaces what it does.
/^  -/ || /^  [a-z-]+  / {
    begin("item")
    sub(/^  /, "")
    end = index($0 "  ", "  ")
    print ".TP\n.B " plain(substr($0, 1, end - 1))
    $0 = substr($0, end)
}

block == "item" && sub(/^ +/, "") || !NF { print plain($0); next }
/^ / { begin("example", ".PP\n.nf"); print plain($0); next }
{ begin("prose", ".PP"); print plain($0) }

END {
    begin("end", ".SH SEE ALSO")
    count = split(related, pages, " ")
    for (i = 1; i <= count; i++)
        printf ".BR %s (1)%s\n", pages[i], i < count ? "," : ""
}
