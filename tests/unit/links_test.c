// SPDX-License-Identifier: GPL-2.0
/* Which words of a stack the module takes for links. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>

#include "reuse.h"
#include "uapi/pagetrail.h"

#define STACK	0x7ffc00000000
#define CODE	0x7f2020202020	/* its low bytes are spaces */

/* A loop that reads into a buffer on its stack would otherwise copy the buffer at most reads. */
static void text_is_no_address_of_code(void **state)
{
	const uint64_t text = 0x2020202020202020, signed_address = CODE | 0x55ULL << 48;
	uint64_t words[PAGETRAIL_STACK_BLOCK / sizeof(uint64_t)] = { text, CODE, signed_address };
	uint64_t registers[] = { STACK };

	(void)state;
	reuse_add_code(CODE, CODE + 1);
	reuse_change_all_allowed(&(struct reuse_stack){
		PAGETRAIL_ABI_ARM64, registers, 1, STACK, STACK, (uint8_t *)words, sizeof(words),
	});
	assert_int_not_equal(words[0], text);
	assert_int_equal(words[1], CODE);
	assert_int_equal(words[2], signed_address);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(text_is_no_address_of_code),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
