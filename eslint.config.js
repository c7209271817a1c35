// SPDX-License-Identifier: GPL-2.0
import js from '@eslint/js';
import globals from 'globals';

export default [
	{ ignores: ['build/'] },
	js.configs.recommended,
	{ rules: { 'eqeqeq': 'error', 'no-var': 'error', 'prefer-const': 'error' } },
	{
		files: ['user/report/page/*.js'],
		languageOptions: { globals: globals.browser },
		rules: {
			'no-restricted-imports': ['error', {
				patterns: [{ regex: '^\\.', message: 'In the page a module has no folder: import "report/page/NAME.js".' }],
			}],
		},
	},
	{
		// Functions that tests pass to the browser run there.
		files: ['tests/**/*.js'],
		languageOptions: { globals: { ...globals.node, ...globals.browser } },
	},
];
