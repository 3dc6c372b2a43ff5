# A client certificate and a private CA, supplied by the authentication.
parser: trimmed
parameters:
  ca: { from: [auth] }
  cert: { from: [auth] }
  key: { from: [auth], credential: true }
  keyPassword: { from: [auth], credential: true }
let:
  keyNotPem: cert && key && keyPassword && !like(key, '*-----BEGIN*')
conditions:
  cert-without-key: { when: cert, require: [key], because: a client certificate (`cert`) is given }
  key-without-cert: { when: key, require: [cert], because: a client certificate's `key` is given }
