// SPDX-License-Identifier: GPL-2.0
/*
 * An adb.exe for a phone that has the recording $PHONE_RECORDING.  It appends its
 * arguments to $PHONE_LOG, one a line, so that a test can see how they arrived.
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#define RECORD_STATUS 7

static int copy(const char *from, const char *to)
{
	FILE *in = fopen(from, "rb"), *out;
	int byte;

	remove(to);
	out = fopen(to, "wb");
	if (!in || !out)
		exit(EXIT_FAILURE);
	while ((byte = getc(in)) != EOF)
		putc(byte, out);
	return fclose(in) | fclose(out);
}

static int shell(const char *script, const char *recording)
{
	struct stat status;

	if (strstr(script, "pagetrail record ")) {
		fputs("the phone is recording\n", stderr);
		return rename("phone-is-empty", "phone-has-recorded") ?: RECORD_STATUS;
	}
	if (strstr(script, "id -u"))
		puts("0");
	else if (strstr(script, "uname -m"))
		puts("x86_64");
	else if (strstr(script, "echo nothing"))
		puts(stat("phone-has-recorded", &status) ? "nothing" : "recording");
	else if (strstr(script, "stat -c") && !stat(recording, &status))
		printf("%ld\n", (long)status.st_size);
	return 0;
}

int main(int argc, char **argv)
{
	const char *recording = getenv("PHONE_RECORDING"), *log_name = getenv("PHONE_LOG");
	FILE *log = log_name ? fopen(log_name, "ab") : NULL;

	if (!recording || !log)
		exit(EXIT_FAILURE);
	for (int i = 1; i < argc; i++)
		fprintf(log, "%s\n", argv[i]);
	fclose(log);

	if (argc == 2)
		puts("List of devices attached\nphone\tdevice");
	else if (argc == 5 && !strcmp(argv[3], "shell"))
		return shell(argv[4], recording);
	else if (argc == 6 && !strcmp(argv[3], "pull"))
		return copy(recording, argv[5]);
	return 0;
}
