# Finds the installed Valgrind SDK, and checks what the recorder needs from it.
PKG_CHECK_MODULES([VALGRIND], [valgrind >= 3.19], [],
  [AC_MSG_ERROR([Valgrind 3.19 or later, with its valgrind.pc, is missing (Debian: valgrind)])])
PKG_CHECK_VAR([VALGRIND_LOAD_ADDRESS], [valgrind], [valt_load_address])
valgrind_prefix=`$PKG_CONFIG --variable=prefix valgrind`
valgrind_libdir=`$PKG_CONFIG --variable=libdir valgrind`
AC_DEFINE_UNQUOTED([VGT_VALGRIND_VERSION], ["`$PKG_CONFIG --modversion valgrind`"],
  [The version of Valgrind that the recorder is linked with.])

# Debian's `valgrind` is a script that adds variables to the program's environment.
AC_PATH_PROGS([VALGRIND], [valgrind.bin valgrind], [], [$valgrind_prefix/bin])
AS_IF([test -z "$VALGRIND"], [AC_MSG_ERROR([there is no valgrind in $valgrind_prefix/bin])])

AC_MSG_CHECKING([for Valgrind's own tools])
for folder in "$valgrind_prefix/libexec/valgrind" "$valgrind_libdir/valgrind" \
    "$valgrind_prefix/lib/valgrind"; do
  AS_IF([test -f "$folder/vgpreload_core-amd64-linux.so"], [VALGRIND_TOOL_FOLDER=$folder; break])
done
AS_IF([test -z "$VALGRIND_TOOL_FOLDER"],
  [AC_MSG_ERROR([there is no vgpreload_core-amd64-linux.so under $valgrind_prefix])])
AC_MSG_RESULT([$VALGRIND_TOOL_FOLDER])
AC_SUBST([VALGRIND_TOOL_FOLDER])

# valgrind.pc leaves out one library.
VALGRIND_LIBS="$VALGRIND_LIBS -lgcc-sup-amd64-linux"

AC_CHECK_TOOL([NM], [nm])
valgrind_header=$srcdir/vg-timeline/tool/valgrind.h
AC_SUBST([CONFIG_STATUS_DEPENDENCIES], ['$(top_srcdir)/vg-timeline/tool/valgrind.h'])
AC_MSG_CHECKING([that Valgrind has the private symbols that the recorder uses])
$NM "$valgrind_libdir/valgrind/libcoregrind-amd64-linux.a" \
  "$valgrind_libdir/valgrind/libvex-amd64-linux.a" >conftest.symbols 2>/dev/null
for symbol in `sed -n -E 's/^(PRIVATE|WRAPPED).([[A-Za-z0-9_]]+),.*/\2/p' "$valgrind_header"`; do
  grep -q " [[BCDRT]] $symbol\$" conftest.symbols ||
    AC_MSG_ERROR([this Valgrind does not define $symbol])
done
VALGRIND_WRAPS=
for symbol in `sed -n -E 's/^WRAPPED.([[A-Za-z0-9_]]+),.*/\1/p' "$valgrind_header"`; do
  grep -q " U $symbol\$" conftest.symbols ||
    AC_MSG_ERROR([this Valgrind has no call of $symbol that the linker could redirect])
  VALGRIND_WRAPS="$VALGRIND_WRAPS -Wl,--wrap=$symbol"
done
rm -f conftest.symbols
AC_MSG_RESULT([yes])
AC_SUBST([VALGRIND_WRAPS])

AC_ARG_ENABLE([valgrind-link],
  [AS_HELP_STRING([--disable-valgrind-link],
    [do not link the recorder into Valgrind's own folder when installing])])
AM_CONDITIONAL([VALGRIND_LINK], [test "$enable_valgrind_link" != no])
