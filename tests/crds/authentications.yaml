# TriggerAuthentication and its cluster-wide twin, thin in the same way as scaled.yaml.
apiVersion: v1
kind: List
items:
  - apiVersion: apiextensions.k8s.io/v1
    kind: CustomResourceDefinition
    metadata: {name: triggerauthentications.keda.sh}
    spec:
      group: keda.sh
      scope: Namespaced
      names: {kind: TriggerAuthentication, plural: triggerauthentications, shortNames: [ta]}
      versions: &versions
        - name: v1alpha1
          served: true
          storage: true
          subresources: {status: {}}
          schema:
            openAPIV3Schema:
              type: object
              required: [spec]
              properties:
                status: &anything {type: object, x-kubernetes-preserve-unknown-fields: true}
                spec:
                  type: object
                  properties:
                    filePath: &text {type: string}
                    secretTargetRef: &keys
                      type: array
                      items:
                        type: object
                        required: [parameter, name, key]
                        properties: {parameter: *text, name: *text, key: *text}
                    configMapTargetRef: *keys
                    env:
                      type: array
                      items:
                        type: object
                        required: [parameter, name]
                        properties: {parameter: *text, name: *text, containerName: *text}
                    boundServiceAccountToken:
                      type: array
                      items:
                        type: object
                        required: [parameter, serviceAccountName]
                        properties: {parameter: *text, serviceAccountName: *text}
                    podIdentity: &identity
                      type: object
                      required: [provider]
                      properties:
                        provider: *text
                        identityOwner: *text
                        identityId: *text
                        identityTenantId: *text
                        identityAuthorityHost: *text
                        roleArn: *text
                        externalID: *text
                    oauth2:
                      type: object
                      required: [clientId, tokenUrl]
                      properties:
                        type: {type: string, default: clientCredentials}
                        clientId: *text
                        tokenUrl: *text
                        tokenUrlParams: {type: object, additionalProperties: *text}
                        scopes: {type: array, items: *text}
                        clientSecret: &fromSecret
                          type: object
                          required: [valueFrom]
                          properties:
                            valueFrom:
                              type: object
                              required: [secretKeyRef]
                              properties:
                                secretKeyRef:
                                  type: object
                                  required: [name, key]
                                  properties: {name: *text, key: *text}
                    hashiCorpVault:
                      type: object
                      required: [address, authentication, secrets]
                      properties:
                        address: *text
                        authentication: *text
                        namespace: *text
                        mount: *text
                        role: *text
                        credential:
                          type: object
                          properties: {token: *text, serviceAccount: *text, serviceAccountName: *text}
                        secrets:
                          type: array
                          items:
                            type: object
                            required: [parameter, path, key]
                            properties: {parameter: *text, path: *text, key: *text, type: *text, pkiData: *anything}
                    azureKeyVault:
                      type: object
                      required: [vaultUri, secrets]
                      properties:
                        vaultUri: *text
                        podIdentity: *identity
                        cloud:
                          type: object
                          properties: {type: *text, keyVaultResourceURL: *text, activeDirectoryEndpoint: *text}
                        credentials:
                          type: object
                          properties: {clientId: *text, tenantId: *text, clientSecret: *fromSecret}
                        secrets:
                          type: array
                          items:
                            type: object
                            required: [parameter, name]
                            properties: {parameter: *text, name: *text, version: *text}
                    awsSecretManager:
                      type: object
                      required: [secrets]
                      properties:
                        region: *text
                        podIdentity: *identity
                        credentials:
                          type: object
                          properties: {accessKey: *fromSecret, accessSecretKey: *fromSecret, accessToken: *fromSecret}
                        secrets:
                          type: array
                          items:
                            type: object
                            required: [parameter, name]
                            properties: {parameter: *text, name: *text, secretKey: *text, versionId: *text, versionStage: *text}
                    gcpSecretManager:
                      type: object
                      required: [secrets]
                      properties:
                        podIdentity: *identity
                        credentials:
                          type: object
                          properties: {clientSecret: *fromSecret}
                        secrets:
                          type: array
                          items:
                            type: object
                            required: [parameter, id]
                            properties: {parameter: *text, id: *text, version: *text}

  - apiVersion: apiextensions.k8s.io/v1
    kind: CustomResourceDefinition
    metadata: {name: clustertriggerauthentications.keda.sh}
    spec:
      group: keda.sh
      scope: Cluster
      names: {kind: ClusterTriggerAuthentication, plural: clustertriggerauthentications, shortNames: [cta]}
      versions: *versions
