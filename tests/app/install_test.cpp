#include "core/fovea.h"
#include "core/io/literal.h"
#include "tests/app/program.h"

namespace fovea::test {
namespace {

// Builds tests/consumer with these options, runs it, and gives what it wrote.
QString consumer_faults(const QString& folder, const QString& options) {
  const Outcome built =
      shell(QString(R"(cmake -S "$SOURCE/tests/consumer" -B %1 -G Ninja %2 && cmake --build %1 && cd %1
                                         ./glimpse "$SOURCE/resources/samples/chelsea.png")")
                .arg(folder, options));
  if (built.status != 0) return built.out.right(2000) + built.error;
  const Tensor photo = load_tensor(source_path("resources/samples/chelsea.png"));
  return differences(load_tensor(scratch_path(folder.toStdString() + "/glimpse.png")),
                     extract_glimpse(photo, parse_literal("[[0.1,-0.2]]"), {.size = {64, 64}}));
}

QString completions(const QString& line) {
  return shell(
             QString(
                 R"(bash -c '. prefix/share/bash-completion/completions/fovea; COMP_WORDS=(%1); COMP_CWORD=$((${#COMP_WORDS[@]} - 1))
                          _fovea fovea "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"; echo "${COMPREPLY[@]}"')")
                 .arg(line))
      .out.trimmed();
}

}  // namespace

class InstallTest : public QObject {
  Q_OBJECT

 private slots:
  void initTestCase() {
    // Moved afterwards, so that nothing can depend on where it was put.
    const Outcome installed = shell(
        R"sh(cmake --install "$(dirname "$(command -v fovea)")/.." --prefix first && mv first prefix)sh");
    QVERIFY2(installed.status == 0, qPrintable(installed.error));
  }

  void the_program_has_its_own_files() {
    QCOMPARE(shell("find prefix -type l").out, "");
    const Outcome suites = shell(
        "mv prefix/share/fovea/suites away; prefix/bin/fovea test || echo missed; mv away "
        "prefix/share/fovea/suites");
    QVERIFY(suites.out.contains("missed"));
    QCOMPARE(shell("prefix/bin/fovea test").status, 0);
    QVERIFY(
        shell("prefix/bin/fovea --version")
            .out.startsWith(
                "fovea " + shell("sed -n '/^## /{s/^## //p;q}' prefix/share/fovea/manual/CHANGELOG.md").out));
    if (shell("fovea render x -o x.png").refuses("FOVEA_GUI")) return;
    QCOMPARE(
        shell("prefix/bin/fovea render prefix/share/fovea/examples/4-retina-path.fovea -o path.png").error,
        "");
    QCOMPARE(shell("cd prefix/share; ls applications/fovea.desktop mime/packages/fovea.xml "
                   "icons/hicolor/scalable/apps/fovea.svg")
                 .status,
             0);
  }

  void the_man_page_has_every_command() {
    const QStringList commands = shell(R"(fovea --help | sed -n '/^Commands/,$s/^  \([a-z]*\) .*/\1/p')")
                                     .out.split('\n', Qt::SkipEmptyParts);
    QVERIFY(commands.contains("render"));
    const QString page = shell("cat prefix/share/man/man1/fovea.1").out;
    for (const QString& command : commands)
      QVERIFY2(page.contains(QRegularExpression(R"(\.TP\n\.BI? )" + command + R"(\s)")), qPrintable(command));
  }

  void bash_completes_commands_ops_and_flags() {
    QCOMPARE(completions("fovea re"), "render");
    QCOMPARE(completions("fovea run lr"), "lrn lrn_grad");
    QCOMPARE(completions("fovea run lrn --dep"), "--depth-radius");
    QCOMPARE(completions("fovea run lrn --convention = t"), "tf torch");
    QCOMPARE(completions("fovea run lrn --backend = re"), "reference");
  }

  void the_library_is_found_as_a_package() {
    QCOMPARE(consumer_faults("found", "-DCMAKE_PREFIX_PATH=$PWD/prefix"), QString());
  }

  void the_library_is_fetched_from_git() {
    QCOMPARE(
        shell(R"(mkdir origin && cd origin && cp -r "$SOURCE/CMakeLists.txt" "$SOURCE/cmake" "$SOURCE/core" .
                      git init -q -b main && git add . && git -c user.name=test -c user.email= -c commit.gpgsign=false commit -qm Start)")
            .status,
        0);
    QCOMPARE(consumer_faults("fetched", "-DFOVEA_URL=file://$PWD/origin"), QString());
  }
};

FOVEA_TEST(InstallTest)

}  // namespace fovea::test

#include "install_test.moc"
