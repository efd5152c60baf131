package git_test

const childDir = "TFREWIRE_TEST_DIR"

func runChild() {}
