dnl What the tests need. A plain build needs none of it: `make check` says what is missing.
AC_REQUIRE_AUX_FILE([tap-driver.sh])
AC_PROG_AWK

MISSING_TEST_PACKAGES=
PKG_CHECK_MODULES([CMOCKA], [cmocka], [], [MISSING_TEST_PACKAGES=" libcmocka-dev"])
AC_CHECK_PROG([BATS], [bats], [bats])
AS_IF([test -z "$BATS"], [MISSING_TEST_PACKAGES="$MISSING_TEST_PACKAGES bats"])
AC_CHECK_PROG([JQ], [jq], [jq])
AS_IF([test -z "$JQ"], [MISSING_TEST_PACKAGES="$MISSING_TEST_PACKAGES jq"])
AC_SUBST([MISSING_TEST_PACKAGES])

AC_ARG_VAR([SANITIZE_CFLAGS], [sanitizer flags for the unit tests])
: "${SANITIZE_CFLAGS=-fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer}"

dnl Set here because Automake would take the words of a function call in TESTS for file names.
AC_SUBST([CLI_TESTS], ['$(patsubst $(srcdir)/%,%,$(sort $(wildcard $(srcdir)/tests/cli/*.bats)))'])
