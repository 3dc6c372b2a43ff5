apiVersion: v2
name: scaleguard
description: An admission webhook that refuses KEDA objects that would never scale
type: application
version: 0.1.0
appVersion: 0.1.0
# The webhook uses matchConditions.
kubeVersion: ">=1.28.0-0"
keywords: [keda, admission, webhook]
