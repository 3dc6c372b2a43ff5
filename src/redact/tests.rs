use super::*;
use crate::yaml::{self, Span};

#[test]
fn no_credential_is_left() {
    for message in [
        "dial amqp://app:hunter2@broker:5672/jobs: refused",
        "dial amqp://app:x@hunter2/y@broker:5672/jobs: refused",
        "dial redis://:hunter2@cache:6379",
        "dial https://hunter2@git.example.com/a",
        "dial amqp://app:my hunter2@broker",
        r#"parse "amqp://app:hunter2/x@broker": invalid port ":hunter2" after host"#,
        r#"parse "amqp://app:%hunter2@broker": invalid URL escape "%hunter2""#,
        "cannot parse `postgres://app:hunter2 x@db`: failed",
        "invalid DSN app:hunter2@tcp(db:3306)/jobs",
        "connecting with dsn=app:a/hunter2@tcp(db:3306)/jobs",
        r#"Get "https://api.example.com/v1?code=hunter2&a=b": EOF"#,
        "failed to connect to host=db user=app password=hunter2 dbname=jobs",
        "failed to connect to host=db password='my hunter2' dbname=jobs",
        "Server=db;User Id=app;Password=my hunter2;Database=jobs",
        "Server=db;PWD={a;hunter2};Database=jobs",
        "Endpoint=sb://a.example.net/;SharedAccessKeyName=b;SharedAccessKey=hunter2=",
        "AccountName=a;AccountKey=hunter2==;EndpointSuffix=example.net",
        r#"response: {"access_token":"hunter2","expires":3}"#,
        r#"body "{\"password\": \"hunter2\"}""#,
        "config {Host:db Password:hunter2 Port:5432}",
        r#"invalid header Authorization: Bearer hunter2.abc"#,
        r#"unable to set param "port" value "hunter2": strconv.Atoi: parsing "hunter2": invalid"#,
        r#"expected format key=value, got "hunter2""#,
        r#"missing "=" after "hunter2" in connection info string"#,
        "bad key -----BEGIN PRIVATE KEY-----\nhunter2\n-----END PRIVATE KEY-----",
        "token ghp_A1b2C3hunter2D4e5F6g7H8i9 was refused",
        r#"parse "amqp://app:hunter2"#,
        "incorrect value for TLS given: hunter2",
        "login me@shop.example:hunter2@db.example.com failed",
    ] {
        let shown = super::message(message);
        assert!(!shown.contains("hunter2"), "{shown}");
    }
}

#[test]
fn what_explains_the_failure_is_kept() {
    for message in [
        "bearer token=<empty> is required when bearer auth is enabled",
        "dial tcp: lookup rabbitmq.queues.svc on 10.96.0.10:53: no such host",
        r#"Get "http://prometheus:9090/api/v1/query": context deadline exceeded"#,
        r#"missing required parameter "queueName" in [triggerMetadata]"#,
        r#"pods "worker-7d9c5b6f44-x2x9z" is forbidden: exceeded quota: pods, requested: pods=1"#,
        r#"Back-off pulling image "registry.example.com/shop/worker:1.4""#,
        r#"password authentication failed for user "app" (SQLSTATE 28P01)"#,
        r#"error processing spec.data[0] (key: shop/broker), err: Secret does not exist"#,
    ] {
        assert_eq!(super::message(message), message);
    }
    assert_eq!(
        super::message("dial amqp://app:pw@broker:5672/jobs:\n\u{1b}[31m refused"),
        "dial amqp://…@broker:5672/jobs: \u{1b}[31m refused"
    );
}

fn shown(yaml: &str) -> String {
    let node = yaml::parse(yaml, Span::new(0..yaml.len())).unwrap();
    Mask::new(yaml, &node).whole()
}

#[test]
fn a_manifest_shows_its_mistakes_and_no_credential() {
    for (field, is_shown) in [
        ("value: 70%", true),
        ("value: '1,000'", true),
        (r#"query: sum(rate(redis_keys{key="jobs"}[2m])"#, true),
        ("query: job:up:sum @ 1700000000", true),
        ("query: select count(*) from jobs where key = 'mail'", true),
        ("value: hunter2", false),
        ("value: 4hunter2", false),
        (r#"query: up{token="hunter2"}"#, false),
        (
            "serverAddress: me@shop.example:hunter2@prometheus:9090",
            false,
        ),
        ("threshold: 5 # was hunter2\n        query: up", false),
    ] {
        let yaml =
            format!("kind: ScaledObject\nspec:\n  triggers:\n    - metadata:\n        {field}");
        assert_eq!(shown(&yaml) == yaml, is_shown, "{field}");
        assert!(!shown(&yaml).contains("hunter2"), "{field}");
    }
}

#[test]
fn a_finding_keeps_its_own_words_and_loses_what_a_secret_gave() {
    let template = "name: {{ .Release.Name }}-auht\ntype: promethues\nrelease: shop";
    let secrets = Secrets::new(["prometheus", "hunter2-TWO"], [template]);
    for kept in [
        "no scaler \"promethues\"; did you mean `prometheus`?",
        r#"there is no "shop-auht""#,
    ] {
        assert_eq!(secrets.hide_in_finding(kept), kept);
    }
    for value in [
        "hunter2-TWO",
        "aHVudGVyMi1UV08=",
        "HUNTER2-two",
        r#"shop\"hunter2"#,
    ] {
        let shown =
            secrets.hide_in_finding(&format!("must be a number, not \"{value}\" in \"shop\""));
        assert_eq!(shown, r#"must be a number, not "…" in "shop""#);
    }
}

#[test]
fn a_tools_error_loses_every_part_of_a_secret() {
    let secrets = Secrets::new(["top,hunter2 second-half"], []);
    for error in [
        "key \"hunter2 second-half\" has no value",
        "cannot unmarshal !!str `hunte...` into a map",
        "unknown anchor 'hunter2' referenced",
        "line [104 117 110 116 233] is not UTF-8",
        "cannot use map[a:sesame]",
    ] {
        let shown = secrets.hide_in_error(error);
        assert!(
            ["hunte", "second", "117", "sesame"]
                .iter()
                .all(|part| !shown.contains(part)),
            "{shown}"
        );
    }
    let plain = "accumulating resources: open base.yaml: no such file";
    assert_eq!(secrets.hide_in_error(plain), plain);
}

#[test]
fn a_comment_that_an_open_quote_took_in_stays_hidden() {
    let text = "kind: A\ntriggers:\n- query: \"up\n  # hunter2\n  b: c\"\n";
    let node = crate::yaml::parse(text, crate::yaml::Span::new(0..text.len())).unwrap();
    assert!(!super::Mask::new(text, &node).whole().contains("hunter2"));
}
