#!/usr/bin/env bash
# Every link in the manual leads somewhere, and so does every mention of one of its pages in the source. The manual,
# the manual page and the completion have every option.
# shellcheck source=tests/shell.sh
source "$(dirname "$0")/shell.sh"
top=$(dirname "$examples")
pages=("$top"/*.md)
mapfile -t -O ${#pages[@]} pages < <(find "$top/docs" -name '*.md')

# Prints a page without its blocks of code.
prose() {
    awk '/^```/ { in_code = !in_code } !in_code' "$1"
}

# Prints the anchors of a page's headings, as GitHub spells them.
anchors() {
    prose "$1" | sed -nE '/^#+ /{ s/^#+ //; s/[^[:alnum:] _-]//g; s/ /-/g; s/.*/\L&/; p }'
}

# Prints the relative links of a page that lead nowhere.
broken_links() {
    local link file
    for link in $(prose "$1" | grep -oP '\]\(\K(?!https?:)[^)\s]+'); do
        file=$1
        [[ $link == '#'* ]] || file=${1%/*}/${link%%#*}
        if [[ ! -e $file ]] || { [[ $link == *'#'* ]] && ! grep -qxF -- "${link#*#}" <(anchors "$file"); }; then
            echo "$1: $link"
        fi
    done
}

printf '# One, two\n[a](#one-two) [b](#one) [c](trial.md#one-two) [d](missing.md)\n' >trial.md
[[ $(broken_links ./trial.md | xargs) == "./trial.md: #one ./trial.md: missing.md" ]] || fail "the check itself is wrong"
broken=$(for page in "${pages[@]}"; do broken_links "$page"; done)
[[ -z $broken ]] || fail "broken links:"$'\n'"$broken"

for page in "${pages[@]}"; do
    [[ $page != "$top"/docs/* ]] || grep -qF "(${page#"$top"/})" "$top/README.md" || fail "the README lacks $page"
done

for path in $(cd "$top" && grep -rIohP --exclude-dir={kept,node_modules} '\bdocs/[\w/-]+\.(md|svg|png)' \
    bench cmake drivers examples packaging scripts src tests web .ci | sort -u); do
    [[ -e $top/$path ]] || fail "the source mentions $path"
done

# shellcheck source=packaging/cartune.bash
source "$top/packaging/cartune.bash"
for command in build info play studio; do
    COMP_WORDS=(cartune "$command" --) COMP_CWORD=2
    _cartune "$cartune"
    for option in $("$cartune" "$command" --help | grep -oP '^  (-., )?\K--[a-z-]+'); do
        [[ " ${COMPREPLY[*]} " == *" $option "* ]] || fail "the completion lacks $option"
        grep -qE -- "^\.B.*${option//-/\\\\-}([ \"[]|$)" "$top/packaging/cartune.1" || fail "cartune.1 lacks $option"
        [[ $option == --help ]] || grep -qE -- "${option}[^a-z-]" "$top"/docs/{command-line,studio}.md ||
            fail "the manual lacks $option"
    done
done
