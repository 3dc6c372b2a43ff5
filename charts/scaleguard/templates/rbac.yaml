{{- /* The repository's manifests/rbac.yaml gives the reason for each rule. */ -}}
apiVersion: v1
kind: ServiceAccount
{{ include "scaleguard.metadata" (list $ "scaleguard") }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
{{ include "scaleguard.clusterMetadata" "scaleguard" }}
rules:
  - {apiGroups: [keda.sh], resources: [clustertriggerauthentications], verbs: [get, list, watch]}
  - {apiGroups: [""], resources: [namespaces], verbs: [get, list, watch]}
  - {apiGroups: [apiregistration.k8s.io], resources: [apiservices], verbs: [get, list, watch]}
  - {apiGroups: [authorization.k8s.io], resources: [subjectaccessreviews], verbs: [create]}
  - apiGroups: [admissionregistration.k8s.io]
    resources: [validatingwebhookconfigurations]
    resourceNames: [scaleguard]
    verbs: [get, list, watch, patch]
  {{- include "scaleguard.makerRules" (list $ true) }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
{{ include "scaleguard.clusterMetadata" "scaleguard" }}
{{ include "scaleguard.grant" (list $ "ClusterRole" "scaleguard") }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
{{ include "scaleguard.clusterMetadata" "scaleguard-namespaced" }}
rules:
  - {apiGroups: [keda.sh], resources: [scaledobjects, scaledjobs, triggerauthentications], verbs: [get, list, watch]}
  - {apiGroups: [apps], resources: [deployments, statefulsets, replicasets], verbs: [get, list, watch]}
  - {apiGroups: [autoscaling], resources: [horizontalpodautoscalers], verbs: [get, list, watch]}
  - {apiGroups: [""], resources: [limitranges, serviceaccounts, configmaps], verbs: [get, list, watch]}
  {{- if eq .Values.secretAccess "watch" }}
  - {apiGroups: [""], resources: [secrets], verbs: [get, list, watch]}
  {{- else if eq .Values.secretAccess "get" }}
  - {apiGroups: [""], resources: [secrets], verbs: [get]}
  {{- end }}
  {{- if .Values.keda.watchOperatorPods }}
  - {apiGroups: [""], resources: [pods], verbs: [list, watch]}
  {{- end }}
  {{- include "scaleguard.makerRules" (list $ false) }}
  - {apiGroups: [""], resources: [events], verbs: [create, list]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
{{ include "scaleguard.clusterMetadata" "scaleguard-targets" }}
aggregationRule:
  clusterRoleSelectors:
    - matchLabels:
        scaleguard.io/aggregate-to-targets: "true"
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
{{ include "scaleguard.clusterMetadata" "scaleguard-targets-argo-rollouts" }}
    scaleguard.io/aggregate-to-targets: "true"
rules:
  - {apiGroups: [argoproj.io], resources: [rollouts], verbs: [get, list, watch]}
{{- range $role := list "scaleguard-namespaced" "scaleguard-targets" }}
{{- if $.Values.watchNamespaces }}
{{- range append $.Values.watchNamespaces (include "scaleguard.kedaNamespace" $) | uniq }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
{{ include "scaleguard.clusterMetadata" $role }}
  namespace: {{ quote . }}
{{ include "scaleguard.grant" (list $ "ClusterRole" $role) }}
{{- end }}
{{- else }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
{{ include "scaleguard.clusterMetadata" $role }}
{{ include "scaleguard.grant" (list $ "ClusterRole" $role) }}
{{- end }}
{{- end }}
{{- if not .Values.certificate.certManager.enabled }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
{{ include "scaleguard.metadata" (list $ "scaleguard-rotator") }}
rules:
  - {apiGroups: [""], resources: [secrets], resourceNames: [scaleguard-tls], verbs: [get, list, watch, create, patch]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
{{ include "scaleguard.metadata" (list $ "scaleguard-rotator") }}
{{ include "scaleguard.grant" (list $ "Role" "scaleguard-rotator") }}
{{- end }}
