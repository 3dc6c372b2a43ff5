use crate::engine::{
    finding::{Finding, Severity},
    resolve::RuleContext,
    rules::{Example, Impact, Rule},
    wording::quoted,
};

pub static RULE: Rule = Rule {
    id: "short-service-name",
    severity: Severity::Warning,
    impact: Impact::Misbehaves,
    summary: "A trigger's address is a bare Service name",
    explanation: "It is KEDA's operator that connects, from its own namespace, so a name without a namespace \
        resolves there and not beside the workload. Only addresses in a trigger's `metadata` are \
        checked.",
    example: Example(
        "
 apiVersion: keda.sh/v1alpha1
 kind: ScaledObject
 metadata: {name: worker}
 spec:
   scaleTargetRef: {name: worker}
   triggers:
     - type: prometheus
       metadata:
-        serverAddress: http://prometheus:9090
+        serverAddress: http://prometheus.default.svc:9090
         query: sum(jobs_waiting)
         threshold: '20'
",
    ),
};

pub(super) fn check(context: &RuleContext, findings: &mut Vec<Finding>) {
    let namespace = &context.object.key.namespace;
    let operator = context
        .keda
        .operator()
        .map_or(&context.keda.namespace, |operator| &operator.key.namespace);
    for trigger in context.triggers.iter().filter(|_| namespace != operator) {
        for parameter in trigger
            .scaler
            .into_iter()
            .flat_map(|scaler| scaler.addresses())
        {
            let Some(host) = trigger
                .spec
                .metadata
                .get(parameter)
                .and_then(|address| short_host(address))
            else {
                continue;
            };
            let message = format!(
                "KEDA looks up {} in its own namespace, {}, not in {}",
                quoted(host),
                quoted(operator),
                quoted(namespace)
            );
            let help = format!(
                "name the Service's namespace, as in {}",
                quoted(&format!("{host}.{namespace}.svc"))
            );
            findings.push(
                RULE.finding(trigger.metadata_path(parameter), message, help)
                    .about(host),
            );
        }
    }
}

/// The first host without a dot in a URL, or in a list of `host:port`.
fn short_host(address: &str) -> Option<&str> {
    // Whatever stands before an `@` may be a password, which must not be echoed.
    let address = address.rsplit('@').next()?;
    let hosts = address.split(',').filter_map(|item| {
        item.split_once("://")
            .map_or(item, |(_, rest)| rest)
            .trim()
            .split([':', '/', '?'])
            .next()
    });
    let is_service_name = |host: &&str| {
        host.starts_with(|c: char| c.is_ascii_lowercase())
            && host
                .bytes()
                .all(|b| b.is_ascii_lowercase() || b.is_ascii_digit() || b == b'-')
    };
    let before_path = address
        .split(',')
        .take_while(|item| !item.replace("://", "").contains(['/', '?']))
        .count()
        + 1;
    hosts
        .take(before_path)
        .filter(|host| *host != "localhost")
        .find(is_service_name)
}

#[cfg(test)]
mod tests {
    use super::short_host;

    #[test]
    fn finds_the_host_in_any_form() {
        for address in [
            "cache",
            "cache:6379",
            "amqp://user:pa/ss@cache/vhost",
            "a.example.com:1, cache:2",
            "http://a.b:1,http://cache:2",
        ] {
            assert_eq!(short_host(address), Some("cache"), "{address}");
        }
        for address in [
            "cache.shop",
            "10.0.0.1:80",
            "[::1]:80",
            "http://localhost:80",
            "http://a.b/x?tags=one,two",
            "http://a.b/?next=http://c",
            "",
            "$(HOST)",
        ] {
            assert_eq!(short_host(address), None, "{address}");
        }
    }
}
