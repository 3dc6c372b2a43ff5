# Keys of `authentication.Config` that more scalers read from KEDA 2.21 on. That is inferred from a pull
# request, so they are only known here: no fault rests on them.
parameters:
  authModes: { from: [metadata, auth], aliases: [authMode], list: "," }
  bearerToken: { from: [auth], aliases: [token], credential: true }
