# Short ways into CMake, inside the pinned environment. See docs/development.md.

BUILD ?= build
# The cards to compile for: "native", or a CMake list such as "86;89". The default runs on Turing and later.
CUDA_ARCHS ?=
CMAKE_FLAGS ?=
FUZZ_SECONDS ?= 60

ENV := $(CURDIR)/.env/conda
export PATH := $(ENV)/bin:$(PATH)

.PHONY: all everything demo test lint format sanitize conformance bundle clean configure

all: configure
	cmake --build $(BUILD) --target cuzk

everything: configure
	cmake --build $(BUILD)

demo: all
	scripts/demo.sh $(BUILD)

test: everything
	ctest --test-dir $(BUILD) --verbose

lint: configure
	scripts/lint.sh $(BUILD)

format: .env/environment.yml
	scripts/lint.sh --format

sanitize: .env/environment.yml
	scripts/sanitize.sh $(FUZZ_SECONDS)

conformance: all
	scripts/conformance.sh $(BUILD)

bundle: everything
	scripts/bundle.sh $(BUILD)

clean:
	rm -rf $(BUILD)

configure: .env/environment.yml
	cmake --preset pinned -B $(BUILD) --log-level=WARNING $(if $(CUDA_ARCHS),"-DCMAKE_CUDA_ARCHITECTURES=$(CUDA_ARCHS)") $(CMAKE_FLAGS)

# A copy of the list that was installed, so that only a change of content installs again.
.env/environment.yml: environment.yml
	cmp -s $< $@ || scripts/install-environment.sh
	cp $< $@
