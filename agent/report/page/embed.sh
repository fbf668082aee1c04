#!/bin/sh
# Prints the page as two C arrays: what comes before the profile, and what comes after. Needs only POSIX tools.
#
# An inline script cannot import, so the modules are joined into one scope: each import must fit on one line, and
# top-level names must differ from file to file.
set -eu
cd "$(dirname "$0")"
export LC_ALL=C

scripts() {
    for script in *.js; do
        [ "$script" = main.js ] || cat "$script"
    done
    cat main.js
}

page() {
    while IFS= read -r line; do
        case $line in
        @STYLE@) cat ./*.css ;;
        @SCRIPT@) scripts | sed -e '/^import /d' -e 's/^export //' ;;
        *) printf '%s\n' "$line" ;;
        esac
    done <index.html
}

# Numbers, because compilers limit the length of a string literal.
array() {
    echo "static const unsigned char $1[] = {"
    od -An -v -tu1 | sed -e 's/  */ /g' -e 's/[0-9][0-9]*/&,/g'
    echo "};"
}

whole=$(page)
printf '%s\n' "$whole" | sed '/^@PROFILE@$/,$d' | array page_before_profile
printf '%s\n' "$whole" | sed '1,/^@PROFILE@$/d' | array page_after_profile
