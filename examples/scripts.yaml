scripts:
  disk_space:
    description: Show how full each disk is.
    effect: read
    command: [df, -h]

  find_in_examples:
    description: Find the lines of these examples that hold some text.
    effect: read
    command: [grep, -rnFI, [-i, "{ignore_case}"], --, "{text}", .]
    parameters:
      text: {type: string, minLength: 2}
      ignore_case: {type: boolean, default: false}
    timeout: 5

  make_folder:  # Not declared a read, so each call needs approval.
    description: Make a folder.
    command: [mkdir, -p, "{path}"]
    parameters:
      path: {type: string, description: An absolute path.}
