// Reads the data that src/report/html_pack.c embeds in the page.

/** @param {string} base64 */
async function inflate(base64) {
    const text = atob(base64);
    const bytes = new Uint8Array(text.length);
    for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
    const stream = new DecompressionStream("deflate");
    const writer = stream.writable.getWriter();
    writer.write(bytes);
    writer.close();
    return new Uint8Array(await new Response(stream.readable).arrayBuffer());
}

/**
 * Counts pass 32 bits, so this multiplies where it would otherwise shift.
 * @param {Uint8Array} bytes
 * @param {[coding: string, offset: number, count: number]} column
 */
function readColumn(bytes, [coding, offset, count]) {
    const numbers = new Float64Array(count);
    for (let i = 0, at = offset; i < count; i++) {
        let number = 0;
        let scale = 1;
        for (; bytes[at] >= 0x80; scale *= 0x80) number += (bytes[at++] & 0x7f) * scale;
        numbers[i] = number + bytes[at++] * scale;
    }
    if (coding === "indices") return new Int32Array(numbers).map((number) => number - 1);
    if (coding === "steps") {
        for (let i = 0, sum = 0; i < count; i++) {
            sum += numbers[i] % 2 ? -(numbers[i] + 1) / 2 : numbers[i] / 2;
            numbers[i] = sum;
        }
    }
    return numbers;
}

/** @param {string} base64 */
export async function unpack(base64) {
    const bytes = await inflate(base64);
    const end = bytes.indexOf(0);
    const columns = bytes.subarray(end + 1);
    return JSON.parse(new TextDecoder().decode(bytes.subarray(0, end)), (_, value) =>
        value?.column ? readColumn(columns, value.column) : value,
    );
}
