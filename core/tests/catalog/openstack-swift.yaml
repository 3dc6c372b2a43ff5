valid:
  metadata: { containerName: uploads }
  auth: { authURL: "https://keystone.example/v3", userID: 5a0b, password: p, projectID: 91fe }
cases:
  - { metadata: { containerName: null, onlyFiles: "no" }, expect: [missing containerName, invalid onlyFiles] }
  - { auth: { userID: null }, expect: [no-login] }
  - { auth: { projectID: null }, expect: [user-login] }
  - { auth: { userID: null, appCredentialID: 33d2 }, expect: [application-login] }
  - { version: "2.18", auth: { appCredentialID: 33d2 } }
  - { auth: { authURL: keystone.example }, expect: [auth-url-scheme] }
  - { auth: { authURL: "https://keystone.example/v3\n" } }
  - { version: "2.18", auth: { authURL: "https://keystone.example/v3\n" }, expect: [auth-url-line-break] }
