// SPDX-License-Identifier: GPL-2.0
// Writes a zip archive whose entries are stored, and begin a page after the one before ends.
import { writeFileSync } from 'node:fs';

const PAGE = 4096, LOCAL_SIZE = 30, DIRECTORY_SIZE = 46, END_SIZE = 22;

/** Returns its size. @param {string} path @param {Record<string, number>} entries the pages of each */
export function writeApk(path, entries) {
	const contents = [], directory = [], end = Buffer.alloc(END_SIZE);
	let offset = 0;

	for (const [name, pages] of Object.entries(entries)) {
		const local = Buffer.alloc((1 + pages) * PAGE), listed = Buffer.alloc(DIRECTORY_SIZE + name.length);

		local.write('PK\x03\x04');
		local.writeUInt32LE(pages * PAGE, 18);
		local.writeUInt32LE(pages * PAGE, 22);
		local.writeUInt16LE(name.length, 26);
		local.writeUInt16LE(PAGE - LOCAL_SIZE - name.length, 28);
		local.write(name, LOCAL_SIZE);
		listed.write('PK\x01\x02');
		local.copy(listed, 6, 4, 28);
		listed.writeUInt32LE(offset, 42);
		listed.write(name, DIRECTORY_SIZE);
		contents.push(local);
		directory.push(listed);
		offset += local.length;
	}
	end.write('PK\x05\x06');
	end.writeUInt16LE(directory.length, 8);
	end.writeUInt16LE(directory.length, 10);
	end.writeUInt32LE(Buffer.concat(directory).length, 12);
	end.writeUInt32LE(offset, 16);

	const archive = Buffer.concat([...contents, ...directory, end]);

	writeFileSync(path, archive);
	return archive.length;
}
