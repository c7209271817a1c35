# SPDX-License-Identifier: GPL-2.0
#
# The work of check-includes, which has the rules. Reads one path of a source file a line.

function complain(message)
{
	print message
	failed = 1
}

function unit_of(path)
{
	sub(/\.[ch]$/, "", path)
	return path
}

# The position in the list of the layer that holds the path, or 0.
function rank_of(path, layers,    i)
{
	for (i = 1; i in layers; i++) {
		if (layers[i] ~ /\/$/ ? index(path, layers[i]) == 1 : unit_of(path) == layers[i])
			return i
	}
	return 0
}

function without_dots(path)
{
	while (sub(/\/\.\//, "/", path) || sub(/[^\/]*[^\/.]\/\.\.\//, "", path))
		;
	return path
}

# The file that the compiler would take, or "" if it is not one of ours.
function resolve(file, name, quoted,    folders, i, path)
{
	split("user/ module/ tests/kselftest/", folders)
	folders[0] = file
	sub(/[^\/]*$/, "", folders[0])
	for (i = quoted ? 0 : 1; i in folders; i++) {
		path = without_dots(folders[i] name)
		if (path in is_source)
			return path
	}
	return ""
}

function check_layers(place, file, target, layers,    from, to)
{
	from = rank_of(file, layers)
	to = rank_of(target, layers)
	if (from && to < from)
		complain(place ": " layers[from] " may not include " target ": it is not in a layer below")
}

function add_edge(place, from, to)
{
	if (from == to || (from, to) in place_of)
		return
	place_of[from, to] = place
	edge[from, ++edges[from]] = to
}

function check_include(place, file, name, quoted,    target)
{
	target = resolve(file, name, quoted)
	if (!target) {
		if (file ~ /\.[ch]$/ && rank_of(file, portable) && !(unit_of(name) in is_portable_header))
			complain(place ": " name " is not among the portable headers in scripts/check-includes")
		return
	}
	if (file ~ /^module\//)
		check_layers(place, file, target, module)
	else if (file ~ /^user\//)
		check_layers(place, file, target, user)
	add_edge(place, unit_of(file), unit_of(target))
}

# An import('x.js') in a JSDoc type loads nothing, and does not count.
function read_source(file,    line, number, parts)
{
	while ((getline line <file) > 0) {
		number++
		if (match(line, /^[ \t]*#[ \t]*include[ \t]*["<]/)) {
			split(substr(line, RLENGTH + 1), parts, /[">]/)
			check_include(file ":" number, file, parts[1], substr(line, RLENGTH, 1) == "\"")
		} else if (file ~ /\.js$/ &&
			   match(line, /(^import |^(import|export) .* from |\} from |await import\()['"]/)) {
			split(substr(line, RSTART + RLENGTH), parts, /['"]/)
			check_include(file ":" number, file, parts[1], 1)
		}
	}
	close(file)
}

# A depth-first search. depth_of[] holds the units on the path from its start.
function find_cycles(unit, depth,    i, j, next_unit)
{
	visited[unit] = 1
	depth_of[unit] = depth
	on_path[depth] = unit
	for (i = 1; i <= edges[unit]; i++) {
		next_unit = on_path[depth + 1] = edge[unit, i]
		if (next_unit in depth_of) {
			complain("a cycle through " next_unit ":")
			for (j = depth_of[next_unit]; j <= depth; j++)
				print "\t" place_of[on_path[j], on_path[j + 1]] ": includes " on_path[j + 1]
		} else if (!(next_unit in visited)) {
			find_cycles(next_unit, depth + 1)
		}
	}
	delete depth_of[unit]
}

BEGIN {
	split(module_layers, module)
	split(user_layers, user)
	split(portable_layers, portable)
	for (n = split(portable_headers, headers); n; n--)
		is_portable_header[headers[n]] = 1
}

{
	sources[NR] = $0
	is_source[$0] = 1
}

END {
	for (n = 1; n <= NR; n++) {
		if (sources[n] !~ /^tests\// && !rank_of(sources[n], module) && !rank_of(sources[n], user))
			complain(sources[n] ": is in none of the layers in scripts/check-includes")
		read_source(sources[n])
	}
	for (n = 1; n <= NR; n++) {
		if (!(unit_of(sources[n]) in visited))
			find_cycles(unit_of(sources[n]), 1)
	}
	exit failed
}
