// Text for a POSIX shell.

export const quoted = (word: string) => (/^[\w.,:=/+@%-]+$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`);
