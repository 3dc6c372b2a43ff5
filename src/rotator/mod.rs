//! Issues and renews the serving certificate.
