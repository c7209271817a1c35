// SPDX-License-Identifier: GPL-2.0
// Files within their directories, and entries within their archives.
import { data } from 'report/page/data.js';

/**
 * @typedef {object} Entry
 * @property {string} name
 * @property {string} path a directory's ends in '/', and an archive's in '!/'
 * @property {number} file -1 for a directory or an archive
 * @property {Entry[]} children
 * @property {number} level
 * @property {boolean} regular whether it is or holds a regular file
 * @property {import('report/page/query.js').Amount[]} amounts one for each of the table's metrics
 */

/** @param {string} name @param {string} path @returns {Entry} */
function makeFolder(name, path) {
	return { name, path, file: -1, children: [], level: 0, regular: false, amounts: [] };
}

/** @param {Entry} entry */
export function isArchive(entry) {
	return entry.file < 0 && entry.path.endsWith('!/');
}

/** @param {Entry} entry */
function isDirectory(entry) {
	return entry.file < 0 && !isArchive(entry);
}

/** Joins a directory to its only subdirectory, and sums what is below. @param {Entry} entry @param {number} level */
function settle(entry, level) {
	while (level >= 0 && isDirectory(entry) && entry.children.length === 1 && isDirectory(entry.children[0])) {
		const [only] = entry.children;

		Object.assign(entry, { name: entry.name + only.name, path: only.path, children: only.children });
	}
	entry.level = level;
	for (const child of entry.children) {
		settle(child, level + 1);
		entry.regular ||= child.regular;
		entry.amounts = child.amounts.map(({ value, change }, i) => ({
			value: value + (entry.amounts[i]?.value ?? 0), change: change + (entry.amounts[i]?.change ?? 0),
		}));
	}
}

/** Returns the entries at the top. @param {Entry[]} files */
export function nestFiles(files) {
	const root = makeFolder('', '');
	const folders = new Map([['', root], ['/', root]]);

	/** @param {string} path @returns {Entry} */
	function folderAt(path) {
		let folder = folders.get(path);

		if (!folder) {
			const above = path.slice(0, path.lastIndexOf('/', path.length - 2) + 1);

			folder = makeFolder(above === '/' ? path : path.slice(above.length), path);
			folders.set(path, folder);
			folderAt(above).children.push(folder);
		}
		return folder;
	}

	const homes = files.map(({ file, path }) =>
		folderAt(data.files[file].kind === 'file' ? path.slice(0, path.lastIndexOf('/') + 1) : ''));

	files.forEach((entry, i) => {
		const archive = folders.get(`${entry.path}!/`);

		entry.name = archive ? '[the rest of the archive]' : entry.path.slice(homes[i].path.length);
		(archive ?? homes[i]).children.push(entry);
	});
	settle(root, -1);
	return root.children;
}
