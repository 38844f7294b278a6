AC_INIT([vgtimeline], [0.1.0])
AC_CONFIG_SRCDIR([vg-timeline/format/records.h])
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_HEADERS([config.h])
AC_CANONICAL_HOST
AS_CASE([$host], [x86_64-*-linux*], [],
  [AC_MSG_ERROR([vgtimeline runs on amd64 Linux only, and this host is $host])])

AM_INIT_AUTOMAKE([foreign subdir-objects -Wall -Wno-override -Wno-portability])
AM_SILENT_RULES([yes])
AC_PROG_CC
AM_PROG_AS
AM_PROG_AR
AC_PROG_RANLIB
AC_PROG_LN_S
PKG_PROG_PKG_CONFIG

AC_ARG_ENABLE([werror], [AS_HELP_STRING([--enable-werror], [treat warnings as errors])])
WARNING_CFLAGS="-Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wformat=2"
AS_IF([test "$enable_werror" = yes], [WARNING_CFLAGS="$WARNING_CFLAGS -Werror"])
AC_SUBST([WARNING_CFLAGS])

AC_CHECK_HEADER([xxhash.h], [], [AC_MSG_ERROR([xxhash.h is missing (Debian: libxxhash-dev)])])

AC_SEARCH_LIBS([pow], [m])

m4_include([vg-timeline/valgrind.m4])
m4_include([viewer-cli/viewer.m4])
m4_include([tests/tests.m4])

AC_CONFIG_FILES([Makefile vg-timeline/Makefile vg-timeline/include/vgtimeline.pc])
AC_OUTPUT
