//! The manifests, the chart and the cert-manager overlay.

mod alerts;
mod chart;
mod commands;
mod config;
mod health;
mod hook;
mod manifests;
mod network;
mod nodes;
mod pod;
mod programs;
mod security;
mod upgrade;
mod values;
mod webhook;
