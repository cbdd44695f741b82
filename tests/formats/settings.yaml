chat:
  name: Ada
  blocked_commands: [rm -r -f, git push]
look:
  vim_keys: true
  keys:
    chat.new: ctrl+b
agents:
  custom:
    mine: my-agent --acp
  providers:
    local:
      base_url: http://localhost:8000/v1
      models: [small, large]
      api_key_variable: LOCAL_API_KEY
  environment_sets:
    work:
      ANTHROPIC_MODEL: opus
claude:
  environment_set: work
  options:
    effort: high
vaults:
  ~/work-notes:
    chat:
      permission: read-only
