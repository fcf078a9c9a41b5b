include(embed_sql.cmake)
embed_sql(${CMAKE_CURRENT_BINARY_DIR}/generated/service/postgres/sql.h)

tablegc_library(postgres
  SOURCES archive/clients.cc archive/contents.cc archive/description.cc archive/direct_connection.cc
    archive/dump_reader.cc archive/dumper.cc archive/emptied_tables.cc archive/file.cc archive/loader.cc
    archive/plain_script.cc archive/program.cc archive/proof.cc archive/rehearsal.cc archive/restorer.cc
    archive/row_proof.cc archive/scenes.cc archive/script.cc archive/shelf.cc archive/sql_text.cc
    archive/twins.cc archive/watched_connection.cc archive/watcher.cc archive/writer.cc
    archive_records.cc bound_proof.cc catalog.cc checks.cc closure.cc cluster.cc connection.cc
    conninfo.cc detacher.cc encoding.cc expectations.cc literals.cc registry.cc
    guard.cc headroom.cc inspection.cc login.cc mentions.cc migrations.cc names_in_code.cc
    notices.cc objects.cc pool.cc profiles.cc session.cc signposts.cc spans.cc
    standbys.cc store.cc store_configurations.cc store_history.cc store_marks.cc store_model.cc
    store_rows.cc store_sightings.cc
    tables.cc transaction.cc usage.cc values.cc
  PUBLIC tablegc_core
  PRIVATE ICU::uc OpenSSL::Crypto PkgConfig::pqxx PkgConfig::re2 Threads::Threads absl::strings)
target_include_directories(tablegc_postgres SYSTEM PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/generated)
