#!/usr/bin/env bash
# A full disk, a folder that cannot be written and a kill all leave the old output whole.
# shellcheck source=tests/shell.sh
source "$(dirname "$0")/shell.sh"
cp "$examples"/../tests/kept/*.{tune,txt,dpcm} .
mkdir temp
export TMPDIR=$PWD/temp

assert_untouched() {
    diff -r old out >&2 || fail "$1 changes the old output, or leaves a draft"
}

# with_room KB ARGUMENT...: no file may grow past that size, as if the disk were full there.
with_room() (
    trap '' XFSZ
    ulimit -f "$1"
    exec "$cartune" "${@:2}"
)

# fill_disk SCORE OUTPUT: with more and more room, the build fails cleanly until it gives the whole output.
fill_disk() {
    rm -rf old out new && mkdir old new
    expect 0 ROM build "$1" --track 1 -o "new/$2"
    cp -r new/. old
    find old -type f -exec sh -c 'echo "Made by cartune" >"$1"' sh {} \;
    cp -r old out
    for room in 0 2 16 64 256 4096; do
        local status=0 messages
        messages=$(with_room $room build "$1" --track 1 -o "out/$2" 2>&1) || status=$?
        ((status)) || break
        [[ $status == 1 && $messages == *"error: "* ]] || fail "$2 in $room KB: status $status: $messages"
        [[ $messages != *"internal error"* ]] || fail "$2 in $room KB: $messages"
        assert_untouched "a disk that fills at $room KB, for $2,"
    done
    ((room)) || fail "$2 is built with no room at all"
    diff -r new out >&2 || fail "$2 is not whole with $room KB"
    [[ -z $(ls -A temp) ]] || fail "$2 leaves temporary files"
}

for job in nes.tune:{audio/,x.nes} sms.tune:{audio/,x.vgz} md.tune:{audio/,x.tune} a2600.tune:{audio/,x.wav,x.html}; do
    fill_disk "${job%:*}" "${job#*:}"
done

# Root may write anywhere, so it gives that power up. Where it cannot, there is no read-only folder to try.
unprivileged=()
((EUID)) || unprivileged=(setpriv --inh-caps=-all "--bounding-set=-dac_override")
rm -rf old && cp -r out old && chmod a-w out
if "${unprivileged[@]}" test ! -w out; then
    for output in x.wav "" audio/; do
        "${unprivileged[@]}" "$cartune" build sms.tune -o "out/$output" 2>stderr && fail "it writes to a read-only folder"
        grep -q "cannot write it: Permission denied" stderr || fail "$(cat stderr)"
        assert_untouched "a read-only folder"
    done
else
    echo "skipped: the read-only folder"
fi
chmod u+w out

# An hour of sound takes seconds to write, and the signal comes as soon as its draft is there.
for signal in TERM HUP KILL; do
    "$cartune" build a2600.tune --track 1 --length 3600 -o out/x.wav >/dev/null &
    until [[ -n $(find out -name '.cartune-*' -size +0) ]]; do
        kill -0 $! || fail "the build ends before it is killed"
    done
    kill -s $signal $!
    wait $! 2>/dev/null && fail "SIG$signal does not stop it"
    [[ $signal != KILL ]] || rm out/.cartune-*
    assert_untouched "SIG$signal"
done
