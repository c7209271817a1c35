# SPDX-License-Identifier: GPL-2.0
#
# After a change, run "smali assemble -o classes.dex *.smali" here. Tests find the
# code of method number N by its constant 0x5eed000N.

.class public Lcom/example/Main;
.super Ljava/lang/Object;

.field private static count:I
.field private name:Ljava/lang/String;

.method public static main([Ljava/lang/String;)V
	.registers 2
	const v0, 0x5eed0001
	return-void
.end method

.method public static native touch()V
.end method

.method public loadFonts()V
	.registers 2
	const v0, 0x5eed0002
	return-void
.end method

.method public loadIcons()V
	.registers 2
	nop
	const v0, 0x5eed0003
	return-void
.end method
