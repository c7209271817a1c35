// SPDX-License-Identifier: GPL-2.0
// Every file of tests, in one process, so that they share one browser.
import './navigation.test.js';
import './page.test.js';
import './processes.test.js';
import './waste.test.js';
