#!/usr/bin/env bash
# Titles and paths stay text on every console, in every output and dialect.
# shellcheck disable=SC2016
# shellcheck source=tests/shell.sh
source "$(dirname "$0")/shell.sh"
cp "$examples"/../tests/kept/clip.dpcm .

# Both give the same constants, so everything else in their folders must be the same too.
hostile='*/ a" ; .byte b \ $(touch c) `touch c` <d>&%s%n {e} @NAME@ ??/ | é'\\
plain='a byte b touch c touch c d s n e name e'

# score CONSOLE TITLE: prints a score with a song and an effect of that title.
score() {
    local -A voices=([nes]=pulse1 [sms]=tone0 [md]=tone0 [a2600]=ch0)
    local text=\"${2//\"/\"\"}\" rows="rows | ${voices[$1]}"$'\n2 | A-4'
    printf '%s\n' "tune 1" "console $1" "title $text" "author $text" "copyright $text" "effect $text" "$rows"
    if [[ $1 == md ]]; then echo "song $text \"clip.dpcm\""; else printf '%s\n' "song $text" "$rows"; fi
}

same_folders() {
    rm -rf plain hostile
    expect 0 ROM build plain.tune -o plain/ "$@"
    expect 0 ROM build hostile.tune -o hostile/ "$@"
    diff -r plain hostile >&2 || fail "a title reaches the folder with $*"
}

try_titles() {
    local console=$1 rom=$2 dialect
    score "$console" "$plain" >plain.tune
    score "$console" "$hostile" >hostile.tune
    for dialect in "${@:3}"; do
        same_folders --dialect "$dialect"
    done
    local json=${hostile//\\/\\\\}
    expect 0 "\"name\": \"${json//\"/\\\"}\"" build hostile.tune -o "x.$rom" --json
    score "$console" '</title></script><!--<img src=x>' >markup.tune
    expect 0 ROM build markup.tune -o x.html
    grep -qa 'img src=x' x.html || fail "the page lacks the title"
    ! grep -qa '<img src=x\|<!--<\|/title></script' x.html || fail "a title is markup in the page"
    expect 0 ROM build hostile.tune --track 1 -o again.tune
    expect 0 "\"$hostile\" by $hostile" info again.tune
}

# A file's name is also a title, and a project names files.
try_paths() {
    local console=$1 rom=$2 folder=$'-it\'s "曲" $(touch c); б\\' name='ü *&`touch c` #1'
    rm -rf -- "$folder" && mkdir -- "$folder" "$folder/temp"
    score "$console" Plain >"$folder/$name.tune"
    cp clip.dpcm "./$folder/"
    printf 'tune 1\nsongs "%s.tune"\n' "$name" >"$folder/game.tune"
    score "$console" Plain >plain.tune
    expect 0 ROM build plain.tune -o "x.$rom"
    TMPDIR=$PWD/$folder/temp LC_ALL=C expect 0 ROM build "./$folder/game.tune" -o "./$folder/$name.$rom"
    cmp "x.$rom" "./$folder/$name.$rom"
    expect 0 ROM build "./$folder/$name.tune" -o "./$folder/$name/"
}

try_titles nes nes ca65 asm6 nesasm xa dasm sdas
for log in x.nsf x.vgm; do
    expect 0 ROM build hostile.tune --track 1 -o $log
    expect 0 "$hostile" info $log
done
try_titles sms sms sdas wla-dx z88dk pasmo
expect 0 ROM build hostile.tune -o psglib/ --compat psglib # which has names of its own for the tracks
! grep -r 'touch c' psglib/ || fail "a title reaches PSGlib's folder"
try_titles md gen gas asm68k as
try_titles a2600 a26 dasm ca65
for job in nes:nes sms:gg md:gen a2600:a26; do
    try_paths "${job%:*}" "${job#*:}"
done
[[ -z $(find . -name c) ]] || fail "a title or a path has run as a command"
