/* SPDX-License-Identifier: GPL-2.0 */
/* Stand-ins for Android.  Paths are from the case's folder. */
#ifndef WORKLOADS_ANDROID_H
#define WORKLOADS_ANDROID_H

#define SYSTEMUI	"com.android.systemui"
#define SCREENSHOT	SYSTEMUI ":screenshot"
/* These two do not start or restart by themselves. */
#define NOTES		"com.example.notes"
#define GAME		"com.example.game"

/* A tmpfs. */
#define RUN		"run"
#define SYSTEM_BIN	RUN "/bin"
#define INIT_FIFO	RUN "/init"		/* takes "start SERVICE" and "stop SERVICE" */
#define ZYGOTE_FIFO	RUN "/zygote"		/* takes "start APP" and "force-stop APP" */
#define PROPERTIES	RUN "/properties"
#define LOG		RUN "/log"		/* gets "up NAME" once a process has loaded its files */

char **step_init(char **args);
char **step_zygote(char **args);

#endif
