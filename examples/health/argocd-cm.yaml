# A patch for Argo CD's ConfigMap `argocd-cm`.
data:
  resource.customizations.health.keda.sh_ScaledObject: &check |
    local found = {}
    for _, condition in ipairs(obj.status and obj.status.conditions or {}) do
      found[condition.type .. "=" .. condition.status] = condition
    end
    local partly = found["Ready=Unknown"]
    if partly and partly.reason == "PartialTriggerError" then
      found["Ready=False"] = partly
    end
    -- The first that holds decides. An HPA also lacks metrics while new pods start.
    for _, case in ipairs({
      {"Ready=False", "Degraded"},
      {"Paused=True", "Suspended"},
      {"Fallback=True", "Degraded"},
      {"HPAActive=False", "Progressing"},
      {"Ready=True", "Healthy"},
    }) do
      if found[case[1]] then
        return {status = case[2], message = found[case[1]].message}
      end
    end
    return {status = "Progressing", message = "KEDA has not checked it yet"}
  resource.customizations.health.keda.sh_ScaledJob: *check
