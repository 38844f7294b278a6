// Unpacks the page's data. page/part.h describes the encoding.

/** @type {Map<string, Promise<any>>} */
const loadedParts = new Map();

/** @param {string} name */
export function hasPart(name) {
  return document.getElementById(`part-${name}`) !== null;
}

/**
 * @template {keyof Parts} Name
 * @param {Name} name
 * @returns {Promise<Parts[Name]>}
 */
export function loadPart(name) {
  const part =
    loadedParts.get(name) ?? decodePart(document.getElementById(`part-${name}`)?.textContent ?? "");
  loadedParts.set(name, part);
  return part;
}

/** @param {string} base64 */
export async function decodePart(base64) {
  const text = atob(base64);
  const packed = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) packed[i] = text.charCodeAt(i);
  const stream = new Response(packed).body?.pipeThrough(new DecompressionStream("deflate"));
  const bytes = new Uint8Array(await new Response(stream).arrayBuffer());
  const jsonEnd = bytes.indexOf(0);
  const content = JSON.parse(new TextDecoder().decode(bytes.subarray(0, jsonEnd)));
  expandSeries(content, bytes.subarray(jsonEnd + 1));
  return content;
}

/**
 * Replaces each reference to a series with its numbers.
 * @param {any} holder
 * @param {Uint8Array} bytes
 */
function expandSeries(holder, bytes) {
  if (typeof holder[0] === "string") return; // a long list of names
  for (const [key, value] of Object.entries(holder)) {
    if (value?.series) holder[key] = decodeSeries(bytes, value.series[0], value.series[1]);
    else if (value && typeof value === "object") expandSeries(value, bytes);
  }
}

/**
 * Uses arithmetic, because JavaScript's shifts stop at 32 bits.
 * @param {Uint8Array} bytes
 * @param {number} offset
 * @param {number} count
 */
function decodeSeries(bytes, offset, count) {
  const numbers = new Float64Array(count);
  let number = 0;
  for (let i = 0; i < count; i++) {
    let byte = bytes[offset++];
    const falls = byte & 1;
    let size = (byte & 0x7f) >> 1;
    for (let weight = 64; byte & 0x80; weight *= 128) {
      byte = bytes[offset++];
      size += (byte & 0x7f) * weight;
    }
    number += falls ? -size - 1 : size;
    numbers[i] = number;
  }
  return numbers;
}
