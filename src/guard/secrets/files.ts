const SECRET_FILE =
  /(?:^|\/)(?:\.env(?!.*\.(?:example|sample|template|dist)$)(?:rc|[.*?[][^/]*)?|\.(?:netrc|npmrc|pypirc|pgpass|git-credentials|claude\.json|credentials\.json)|id_(?:rsa|ed25519|ecdsa|dsa)|[^/]*\.(?:pem|key|p12|pfx|tfvars|tfstate)|etc\/shadow)$|(?:^|\/)(?:\.(?:ssh|aws|gnupg|kube|docker|azure)|\.config\/(?:gh|gcloud)|\.codex\/auth\.json|\.gemini\/oauth_creds\.json|keychains)(?:\/|$)/;

/** `.env`, keys and logins, by name alone. */
export const isSecretFile = (path: string): boolean => SECRET_FILE.test(path.replaceAll("\\", "/").toLowerCase());
