/* SPDX-License-Identifier: GPL-2.0 */
/* The files under page/.  scripts/embed-page writes their definition. */
#ifndef REPORT_HTML_FILES_H
#define REPORT_HTML_FILES_H

struct html_file {
	const char *name;	/* as it is imported: "report/page/data.js" */
	unsigned int size;
	unsigned int gzip_size;
	const unsigned char *gzip;
};

extern const struct html_file html_files[];	/* by name; the last has none */

#endif
