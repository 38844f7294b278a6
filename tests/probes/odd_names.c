/* Awkward bytes in function names, a source file name, a thread name and a
 * syscall argument.  The Makefile renames the four leaves with objcopy:
 *
 *   name_quote    q"uo'te\back                     1,000
 *   name_script   </script><script>alert(1)</script>  2,000
 *   name_newline  two<newline>lines;a b            3,000
 *   name_bytes    bad<0xff><0xfe>utf8              4,000
 *
 * Right result: four distinct functions with those costs; the recording parses,
 * and a viewer shows the names as text.  The same holds when the binary is run
 * under such a name or with such arguments.
 */
#include "probe.h"
#include <sys/prctl.h>

LEAF(name_quote, 1000);
LEAF(name_script, 2000);
LEAF(name_newline, 3000);
LEAF(name_bytes, 4000);

#line 1 "so\"urce <b>\377\n.c"
int main(void)
{
    name_quote();
    name_script();
    name_newline();
    name_bytes();
    prctl(PR_SET_NAME, "\"<i>\n\377");
    return access("/nonexistent/\"</script>\n\377", F_OK) == 0;
}
