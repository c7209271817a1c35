// SPDX-License-Identifier: GPL-2.0
// Files within their directories, and entries within their archives.
import { data } from 'report/page/data.js';
import { totalOf } from 'report/page/query.js';

/**
 * @typedef {object} Row
 * @property {string} name
 * @property {string} path a directory's ends in '/', and an archive's in '!/'
 * @property {number} file -1 for a directory or an archive
 * @property {Row[]} children
 * @property {number} level
 * @property {boolean} regular whether it is or holds a regular file
 * @property {import('report/page/query.js').Amount[]} amounts one for each of the table's metrics
 */

/** @param {string} name @param {string} path @returns {Row} */
function makeFolder(name, path) {
	return { name, path, file: -1, children: [], level: 0, regular: false, amounts: [] };
}

/** @param {Row} row */
export function isArchive(row) {
	return row.file < 0 && row.path.endsWith('!/');
}

/** @param {Row} row */
function isDirectory(row) {
	return row.file < 0 && !isArchive(row);
}

/** Joins a directory to its only subdirectory, and sums what is below. @param {Row} row @param {number} level */
function sumUp(row, level) {
	while (level >= 0 && isDirectory(row) && row.children.length === 1 && isDirectory(row.children[0])) {
		const [only] = row.children;

		Object.assign(row, { name: row.name + only.name, path: only.path, children: only.children });
	}
	row.level = level;
	for (const child of row.children) {
		sumUp(child, level + 1);
		row.regular ||= child.regular;
		row.amounts = child.amounts.map((amount, i) => row.amounts[i] ? totalOf([amount, row.amounts[i]]) : amount);
	}
}

/** Returns the rows at the top. @param {Row[]} files */
export function nestFiles(files) {
	const root = makeFolder('', '');
	const folders = new Map([['', root], ['/', root]]);

	/** @param {string} path @returns {Row} */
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

	files.forEach((row, i) => {
		const archive = folders.get(`${row.path}!/`);

		row.name = archive ? '[the rest of the archive]' : row.path.slice(homes[i].path.length);
		(archive ?? homes[i]).children.push(row);
	});
	sumUp(root, -1);
	return root.children;
}
