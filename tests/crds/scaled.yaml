# ScaledObject and ScaledJob, thin: the types, defaults and pruning of KEDA 2.20's CRDs, without
# their bounds and enums. Earlier releases have none, so scaleguard meets such values too.
apiVersion: v1
kind: List
items:
  - apiVersion: apiextensions.k8s.io/v1
    kind: CustomResourceDefinition
    metadata: {name: scaledobjects.keda.sh}
    spec:
      group: keda.sh
      scope: Namespaced
      names: {kind: ScaledObject, plural: scaledobjects, shortNames: [so]}
      versions:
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
                  required: [scaleTargetRef, triggers]
                  properties:
                    scaleTargetRef:
                      type: object
                      required: [name]
                      properties:
                        name: &text {type: string}
                        kind: *text
                        apiVersion: *text
                        envSourceContainerName: *text
                    minReplicaCount: &number {type: integer, format: int32}
                    maxReplicaCount: *number
                    idleReplicaCount: *number
                    pollingInterval: *number
                    cooldownPeriod: *number
                    initialCooldownPeriod: *number
                    fallback:
                      type: object
                      required: [failureThreshold, replicas]
                      properties:
                        failureThreshold: *number
                        replicas: *number
                        behavior: {type: string, default: static}
                    advanced:
                      type: object
                      properties:
                        restoreToOriginalReplicaCount: {type: boolean}
                        scalingModifiers:
                          type: object
                          properties: {formula: *text, target: *text, activationTarget: *text, metricType: *text}
                        horizontalPodAutoscalerConfig:
                          type: object
                          properties:
                            name: *text
                            behavior:
                              type: object
                              properties:
                                scaleUp: &direction
                                  type: object
                                  properties:
                                    stabilizationWindowSeconds: *number
                                    selectPolicy: *text
                                    tolerance: {x-kubernetes-int-or-string: true}
                                    policies:
                                      type: array
                                      items:
                                        type: object
                                        required: [type, value, periodSeconds]
                                        properties: {type: *text, value: *number, periodSeconds: *number}
                                scaleDown: *direction
                    triggers: &triggers
                      type: array
                      items:
                        type: object
                        required: [type, metadata]
                        properties:
                          type: *text
                          name: *text
                          metricType: *text
                          useCachedMetrics: {type: boolean}
                          metadata: {type: object, additionalProperties: *text}
                          authenticationRef:
                            type: object
                            required: [name]
                            properties: {name: *text, kind: *text}

  - apiVersion: apiextensions.k8s.io/v1
    kind: CustomResourceDefinition
    metadata: {name: scaledjobs.keda.sh}
    spec:
      group: keda.sh
      scope: Namespaced
      names: {kind: ScaledJob, plural: scaledjobs, shortNames: [sj]}
      versions:
        - name: v1alpha1
          served: true
          storage: true
          subresources: {status: {}}
          schema:
            openAPIV3Schema:
              type: object
              properties:
                status: *anything
                spec:
                  type: object
                  required: [jobTargetRef, triggers]
                  properties:
                    jobTargetRef: *anything
                    envSourceContainerName: *text
                    minReplicaCount: *number
                    maxReplicaCount: *number
                    pollingInterval: *number
                    successfulJobsHistoryLimit: *number
                    failedJobsHistoryLimit: *number
                    rolloutStrategy: *text
                    rollout:
                      type: object
                      properties: {strategy: *text, propagationPolicy: *text}
                    scalingStrategy:
                      type: object
                      properties:
                        strategy: *text
                        multipleScalersCalculation: *text
                        customScalingQueueLengthDeduction: *number
                        customScalingRunningJobPercentage: *text
                        pendingPodConditions: {type: array, items: *text}
                    triggers: *triggers
