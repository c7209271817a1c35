/* SPDX-License-Identifier: GPL-2.0 */
/* The tool never unwinds its own stack, and the tables for that are a twelfth of its size. */
SECTIONS { /DISCARD/ : { EXCLUDE_FILE(*crtbegin* *crtend*) *(.eh_frame .gcc_except_table*) } } INSERT AFTER .text;
