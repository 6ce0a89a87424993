# shellcheck shell=bash disable=SC2034
# Sourced, at the project's root, by the scripts that build for Windows.
host=x86_64-w64-mingw32
recipes=$PWD/packaging/windows
work=$PWD/build-windows
prefix=$work/prefix
export WINDOWS_PREFIX=$prefix PKG_CONFIG_LIBDIR=$prefix/lib/pkgconfig:/usr/$host/lib/pkgconfig

# Debian's source packages, each after those that it needs.
packages=(libffi pcre2 glib2.0 jansson libogg libvorbis opus opusfile flac mpg123 lame libsndfile libsoxr z80ex libsdl2
    nghttp2 libpsl sqlite3 libsoup3 libzip cc65 dasm sdcc binutils)
test_packages=(cmocka game-music-emu)
# Debian builds these for Windows itself: zlib, and the compiler's own libraries.
ready_packages=(libz-mingw-w64 gcc-mingw-w64-base mingw-w64-common)
assemblers=(ca65.exe ld65.exe sdasz80.exe dasm.exe m68k-linux-gnu-{as,ld}.exe)
