// Gives one request to the guest's WebAssembly module, and returns the answer. All three are in
// base64. Node and a browser run this same file.
function ask(module, request) {
  const bytes = (text) => Uint8Array.from(atob(text), (character) => character.charCodeAt(0));
  const guest = new WebAssembly.Instance(new WebAssembly.Module(bytes(module))).exports;
  bytes(request).forEach((byte) => guest.guest_push(byte));
  const answer = Array.from({ length: guest.guest_answer() }, (_, at) => guest.guest_byte(at));
  return btoa(answer.map((byte) => String.fromCharCode(byte)).join(""));
}
