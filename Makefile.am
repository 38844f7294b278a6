# The recorder has its own Makefile because it must not see the user's compiler flags.
SUBDIRS = vg-timeline .

AM_CPPFLAGS = -I$(top_srcdir)/vg-timeline
AM_CFLAGS = -std=gnu11 $(WARNING_CFLAGS)
ARFLAGS = cr

bin_PROGRAMS =
noinst_LIBRARIES =
check_PROGRAMS =
TESTS =
BUILT_SOURCES =
CLEANFILES =
schemadir = $(pkgdatadir)/schemas
dist_schema_DATA =
EXTRA_DIST = debian scripts .clang-format
AM_DISTCHECK_CONFIGURE_FLAGS = --disable-valgrind-link

include viewer-cli/viewer.am
include docs/docs.am
include tests/tests.am
