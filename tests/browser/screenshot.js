// SPDX-License-Identifier: GPL-2.0
// Takes the manual's picture of a page: screenshot.js PAGE.html PICTURE.png
import { pathToFileURL } from 'node:url';
import { launchBrowser } from './browser.js';

const [input, path] = process.argv.slice(2);

if (!path) {
	console.error('usage: screenshot.js PAGE.html PICTURE.png');
	process.exit(2);
}

const browser = await launchBrowser();
const page = await browser.newPage({ viewport: { width: 1360, height: 960 } });

await page.goto(pathToFileURL(input).href);
await page.screenshot({ path });
await browser.close();
