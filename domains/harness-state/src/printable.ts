/** One line that a terminal shows and does not obey. Records and file names are other programs' text. */
export const printable = (text: string): string =>
  text.replace(/[\p{Cc}\p{Bidi_Control}\p{Zl}\p{Zp}]/gu, (mark) => `\\u{${mark.charCodeAt(0).toString(16)}}`);
