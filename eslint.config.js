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
			'no-restricted-syntax': ['error', {
				selector: 'ImportDeclaration > :not(ImportSpecifier, Literal)',
				message: 'html.c joins the modules by dropping their imports: use named ones only.',
			}],
		},
	},
	{
		// Functions that tests pass to the browser run there.
		files: ['tests/**/*.js'],
		languageOptions: { globals: { ...globals.node, ...globals.browser } },
	},
];
