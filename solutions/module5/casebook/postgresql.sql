-- Start afresh, in a schema that nothing else uses.
DROP SCHEMA IF EXISTS casebook CASCADE;
CREATE SCHEMA casebook
  CREATE TABLE credits (id serial, ticket text, customer text, amount int, at timestamp DEFAULT now())
  CREATE TABLE done (ticket text PRIMARY KEY);
