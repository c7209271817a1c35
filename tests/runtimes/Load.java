// SPDX-License-Identifier: GPL-2.0
import java.io.IOException;
import java.io.RandomAccessFile;

public class Load {
	static final byte[] page = new byte[4096];

	static void readPage(RandomAccessFile file) throws IOException {
		file.seek(0);
		file.read(page);
	}

	public static void main(String[] arguments) throws IOException {
		RandomAccessFile file = new RandomAccessFile(arguments[0], "r");

		for (long end = System.nanoTime() + 4_000_000_000L; System.nanoTime() < end;)
			readPage(file);
	}
}
