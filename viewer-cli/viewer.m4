dnl The viewer's libraries. libiberty has no pkg-config file.
PKG_CHECK_MODULES([VIEWER], [glib-2.0 >= 2.74 libzstd jansson libxml-2.0 libdw libelf capstone zlib], [],
  [AC_MSG_ERROR([$VIEWER_PKG_ERRORS
(Debian: libglib2.0-dev libzstd-dev libjansson-dev libxml2-dev libdw-dev libcapstone-dev
zlib1g-dev)])])
AC_CHECK_HEADER([libiberty/demangle.h], [],
  [AC_MSG_ERROR([libiberty is missing (Debian: libiberty-dev)])], [#define HAVE_DECL_BASENAME 1])
VIEWER_LIBS="$VIEWER_LIBS -liberty -lm"

dnl As system headers, the libraries' macros are not held to this project's warnings.
VIEWER_CFLAGS="-D_GNU_SOURCE $(echo " $VIEWER_CFLAGS" | sed 's/ -I/ -isystem /g')"
