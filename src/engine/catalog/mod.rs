//! What each scaler accepts, by KEDA version.
