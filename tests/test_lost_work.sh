#!/usr/bin/env bash
# No build replaces what it should not, breaks a link, leaves a temporary file, or gives away a folder's name.
# shellcheck source=tests/shell.sh
source "$(dirname "$0")/shell.sh"
mkdir work temp
export TMPDIR=$PWD/temp
score() {
    printf 'tune 1\nconsole sms\nsong A\nrows | tone0\n4 | %s\n' "$1"
}
score A-4 >work/part.tune
score C-4 >work/other.tune
printf 'tune 1\nsongs "part.tune"\n' >work/game.tune

snapshot() {
    find work -printf '%p %y %m %l\n' -type f -printf '%i %T@\n' | sort
}

# refused TEXT ARGUMENT...: the build fails, and changes nothing.
refused() {
    snapshot >before
    expect 1 "$1" build "${@:2}"
    snapshot | diff before - >&2 || fail "a refusal changes the files: ${*:2}"
}

# An input, by any name.
ln -s part.tune work/soft
ln work/part.tune work/hard
ln -s . work/here
for name in game.tune part.tune soft hard here/part.tune missing/../part.tune; do
    refused "also an input" work/game.tune -o work/new/audio/ --depfile "work/$name"
done
ln -s part.tune work/soft.sms
refused "also an input" work/game.tune -o work/soft.sms
mkdir work/linked
ln -s ../part.tune work/linked/cartune.h
refused "also an input" work/game.tune -o work/linked/
expect 0 ROM build work/other.tune -o work/log.vgm
printf 'tune 1\nsong A "..\\log.vgm"\n' >work/linked/inner.tune
printf 'tune 1\nsong "x.vgm" "part.tune"\nsong B "linked/inner.tune"\n' >work/two.tune
refused "also an input" work/two.tune --track 1 -o work/log.vgm
for _ in 1 2; do expect 0 ROM build work/two.tune --track 1 -o work/x.vgm; done

# Another output, which need not be there yet.
ln -s x.sms work/dangling
for name in x.sms ./x.sms here/x.sms dangling; do
    refused "also writes work/x.sms" work/game.tune -o work/x.sms --depfile "work/$name"
done
for name in new new/audio new/audio/cartune.h; do
    refused "also writes work/new/audio/" work/game.tune -o work/new/audio/ --depfile "work/$name"
done
ln -sf cartune.s work/linked/cartune.h
refused "also writes" work/game.tune -o work/linked/
refused "No such file" work/game.tune -o work/new/audio/ --depfile work/missing/x.d

# A depfile replaces only a depfile.
expect 0 ROM build work/other.tune -o work/x.sms --depfile work/x.d
expect 0 ROM build work/game.tune -o work/audio/ --depfile work/x.d
grep -q part.tune work/x.d || fail "the depfile is not replaced"
printf 'all : game\ngame:\n\ttrue\n' >work/Makefile
printf 'game.o: game.c\n' >work/game.d
echo 'mine:' >>work/x.d
for name in other.tune Makefile game.d x.d x.sms; do
    refused "not a depfile" work/game.tune -o work/y.sms --depfile "work/$name"
done
mkfifo work/pipe.wav
ln -s round.wav work/round.wav
refused "not an ordinary file" work/game.tune -o work/pipe.wav
refused "cannot write it" work/game.tune -o work/round.wav

# A score, whatever leads to it and however it starts.
ln -s other.tune work/other.sms
tail -n +2 work/other.tune >work/headless.tune
refused "by hand" work/game.tune -o work/other.sms
refused "by hand" work/game.tune -o work/headless.tune

# A folder's files are replaced until they are edited. Line ends are no edit, and older folders have no checksum.
sed -i 's/$/\r/' work/audio/cartune.s
sed -i -E 's/(Made by cartune) \([0-9a-f]+\)/\1/' work/audio/README.md work/audio/cartune.h
expect 0 ROM build work/other.tune -o work/audio/
echo '; mine' >>work/audio/cartune.s
refused "has been edited" work/game.tune -o work/audio/
mv work/audio/cartune{,_bank1}.s
expect 0 ROM build work/game.tune -o work/audio/
[[ -e work/audio/cartune_bank1.s ]] || fail "an edited file is deleted as obsolete"
printf '# My game\n\nIts music is "Made by cartune".\n' >work/audio/README.md
refused "did not make this file" work/game.tune -o work/audio/

# Clips likewise.
expect 0 ROM build work/game.tune -o work/a.wav
expect 0 ROM build work/other.tune -o work/b.wav
cp work/b.wav work/cut.clip1.wav
refused "cut.clip1.wav: error" work/a.wav -o work/cut.tune
rm work/cut.clip1.wav
refused "also writes work/cut.clip1.wav" work/a.wav -o work/cut.tune --depfile work/cut.clip1.wav
for recording in a a b; do
    expect 0 ROM build "work/$recording.wav" -o work/cut.tune
done
expect 0 ROM build work/cut.tune -o work/cut.gen
printf mine | dd of=work/cut.clip1.wav bs=1 seek=1000 conv=notrunc status=none
refused "has been edited" work/b.wav -o work/cut.tune

# Links and modes are kept.
mkdir -p real kept/audio
for name in x.sms x.wav x.tune x.d audio/cartune.s; do
    ln -s "$PWD/real/${name#*/}" "kept/$name"
done
ln -s ../real/made/later kept/later
for input in game other; do
    for output in x.sms x.wav x.tune audio/ later/; do
        expect 0 ROM build "work/$input.tune" -o "kept/$output" --depfile kept/x.d
    done
    [[ $input == other ]] || { chmod 0750 real/x.* real/cartune.s && cp -r real first; }
done
[[ $(find kept -type l | wc -l) == 6 && -s real/made/later/cartune.s ]] || fail "a link is replaced"
for name in x.sms x.wav x.tune x.d cartune.s; do
    [[ $(stat -c %a "real/$name") == 750 ]] || fail "$name loses its mode"
    if cmp -s "first/$name" "real/$name"; then fail "$name is not written through its link"; fi
done

# No output names a folder. The project gives a warning that names a file.
mkdir -p private-folder/in out
printf 'tune 1\nconsole sms\neffect Mute\nrows | tone0\n1 | ---\n' >private-folder/in/mute.tune
printf 'tune 1\noption bpm 100\nsongs "../../work/a.wav"\n' >private-folder/in/md.tune
printf 'tune 1\nsongs "%s"\neffects "../private-folder/in/mute.tune"\n' "$PWD/work/part.tune" >private-folder/sms.tune
printf 'tune 1\nsong A\nrows | pulse1\n4 | A-4\n' >private-folder/nes.tune
printf 'tune 1\nconsole a2600\nsong A\nrows | ch0\n4 | C-3\n' >private-folder/a2600.tune
for job in sms.tune:{a.html,a.tune,a.sms,a/} nes.tune:{b.nsf,b.vgm,b.nes,b/} a2600.tune:{c.html,c.a26,c/} in/md.tune:{d.tune,d.gen,d/}; do
    expect 0 ROM build "$PWD/private-folder/${job%:*}" -o "$PWD/out/${job#*:}"
done
expect 0 "never sounds" build work/../private-folder/sms.tune -o out/relative.html
cmp out/a.html out/relative.html
grep -qF '"where":"mute.tune"' out/a.html || fail "the report does not say which file a warning is about"
if grep -rlF -e private-folder -e work/ -e "${scratch##*/}" out; then fail "those outputs name a folder"; fi

# A signal comes while the assembler runs. Job control keeps the shell from ignoring SIGINT in the background.
set -m
mkdir slow
printf '#!/bin/sh\necho $$ >"%s/assembler"\nexec sleep 60\n' "$PWD" >slow/sdasz80
chmod +x slow/sdasz80
export SDL_AUDIODRIVER=dummy
for command in "build -o work/never/" "play --watch" "studio --no-browser"; do
    for signal in INT TERM HUP; do
        rm -f assembler
        # shellcheck disable=SC2086 # the command is several words
        PATH=$PWD/slow:$PATH "$cartune" $command work/game.tune </dev/null >log 2>&1 &
        until [[ -s assembler && ($command != studio* || -s log) ]]; do
            kill -0 $! || fail "$command ends by itself: $(cat log)"
            sleep 0.01
        done
        # The studio and the player wait for their build after one signal, and not after another.
        while kill -s $signal $! 2>/dev/null; do sleep 0.02; done
        status=0
        wait $! 2>/dev/null || status=$?
        kill "$(cat assembler)"
        [[ $status == $((128 + $(kill -l $signal))) ]] || fail "SIG$signal ends $command with status $status"
        [[ -z $(ls -A temp) && ! -e work/never ]] || fail "SIG$signal to $command leaves $(ls -A temp)"
    done
done
