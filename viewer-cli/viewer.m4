dnl The viewer's libraries. libiberty and Zydis have no pkg-config files.
PKG_CHECK_MODULES([VIEWER], [glib-2.0 >= 2.74 libzstd jansson libxml-2.0 libdw libelf libdeflate zlib], [],
  [AC_MSG_ERROR([$VIEWER_PKG_ERRORS
(Debian: libglib2.0-dev libzstd-dev libjansson-dev libxml2-dev libdw-dev libdeflate-dev
zlib1g-dev)])])
AC_CHECK_HEADER([libiberty/demangle.h], [],
  [AC_MSG_ERROR([libiberty is missing (Debian: libiberty-dev)])], [#define HAVE_DECL_BASENAME 1])
AC_CHECK_LIB([Zydis], [ZydisDecoderDecodeOperands], [:],
  [AC_MSG_ERROR([Zydis 4 is missing (Debian: libzydis-dev)])])
VIEWER_LIBS="$VIEWER_LIBS -liberty -lZydis -lm"

dnl As system headers, the libraries' macros are not held to this project's warnings.
VIEWER_CFLAGS="-D_GNU_SOURCE $(echo " $VIEWER_CFLAGS" | sed 's/ -I/ -isystem /g')"
